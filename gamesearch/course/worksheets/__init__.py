"""Problems to work by hand, and how each answer is marked."""
