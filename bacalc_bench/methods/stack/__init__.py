"""`stack`: a model of age for each block of markers, combined from their out-of-fold predictions."""
