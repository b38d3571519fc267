"""Maps by proof: a square tile of pixels is filled at once if its answer cannot change inside it."""
