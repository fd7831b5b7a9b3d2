"""Running episodes, scoring them and showing them."""
