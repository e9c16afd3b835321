# Arrays of the same length pair up, so each job starts before it ends.
n
start[n]
end[n]
where
  1 <= n <= 10^5
  0 <= start < end <= 10^9
