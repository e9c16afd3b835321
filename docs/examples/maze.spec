# A grid of characters with one start and one exit.
h w
repeat h:
  row
where
  1 <= h, w <= 500
  row in [.#SE]{w}
  sum count(row, "S") = 1
  sum count(row, "E") = 1
