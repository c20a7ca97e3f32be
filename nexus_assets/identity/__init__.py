"""What SQL does badly: components, links applied in order, and phone numbers."""
