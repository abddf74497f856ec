# Plant here.
