"""Networks trained by gradient descent: autoencoders, stacks, MOSSAE, SAESR, softmax, patches."""
