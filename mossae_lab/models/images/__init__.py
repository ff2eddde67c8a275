"""Models of whole images: features, pretrained networks, the classifier and the search index."""
