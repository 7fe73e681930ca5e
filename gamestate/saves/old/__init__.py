"""Reading the formats that earlier releases wrote."""
