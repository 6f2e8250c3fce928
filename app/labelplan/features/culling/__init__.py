"""What a review lost by reading only a part of its scope, such as the hits of search terms."""
