# An array with at most k different values, and queries for values that it has.
n k q
a[n]
repeat q:
  x
where
  1 <= k <= n <= 10^5
  1 <= q <= 10^4
  1 <= a, x <= 10^9
  count(distinct a) <= k
  x in values(a)
