# A strictly increasing array, and values to look up in it.
n q
a[n]
repeat q:
  x
where
  1 <= n, q <= 10^5
  1 <= a, x <= 10^9
  sorted a
  distinct a
