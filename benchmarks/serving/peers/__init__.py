"""The servers that the gateway is compared with. Each finds its model in the folder MODEL."""
