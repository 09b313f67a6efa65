"""The rule and the words it is stated in. Nothing here touches the disk or knows the client."""
