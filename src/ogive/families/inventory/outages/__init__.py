"""The `inventory-estate` family: search problems on what several failures leave of a redundant network."""
