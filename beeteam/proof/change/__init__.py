"""What a change's own tests show about it. Values in, values out."""
