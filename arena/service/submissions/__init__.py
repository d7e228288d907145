"""An author's bots: uploads, their validation, the active version, and what the owner may change."""
