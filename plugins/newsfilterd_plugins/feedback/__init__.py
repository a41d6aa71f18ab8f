"""How what the user does in a mail client becomes votes."""
