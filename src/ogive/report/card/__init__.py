"""The parts of the card's page."""
