"""Generated estates, and loading one into a real NetBox."""
