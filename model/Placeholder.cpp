// Keeps the target from being empty; delete it with the first real source of this folder.
