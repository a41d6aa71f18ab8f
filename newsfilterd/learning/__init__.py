"""What stands between stored judgements and a classifier. No SQL here."""
