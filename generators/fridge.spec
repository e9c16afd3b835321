# Four rows of four handles: `+` is closed and `-` is open. At least one is closed.
repeat 4:
  row
where
  row in [+-]{4}
  sum count(row, "+") >= 1
