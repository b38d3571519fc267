"""Set-up, and the recipes for the downloads. Nothing here is part of the product."""
