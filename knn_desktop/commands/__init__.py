"""The commands of `knn`. Each module has `add_arguments(parser)` and `run(arguments)`. No Qt."""
