"""The rules of the frameworks of .NET."""
