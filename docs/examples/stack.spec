# Operations on a stack, which is never popped while it is empty.
q
repeat q:
  case op:
    push x
    pop
where
  1 <= q <= 10^5
  1 <= x <= 10^9
  if op = "pop": sum earlier(op = "push") > sum earlier(op = "pop")
