"""Training a network on an HMM's alignments: its examples, its targets, its pace, and the loop over them."""
