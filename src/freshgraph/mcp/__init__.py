"""The table of operations as MCP tools."""
