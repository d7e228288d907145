"""How strong the champion is, and how far its review can be trusted."""
