"""Tables in and out. `read` shows the steps from a file to a Dataset."""
