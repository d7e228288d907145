"""Milestones: the marks that follow from their facts, and the corrections that staff can make to those."""
