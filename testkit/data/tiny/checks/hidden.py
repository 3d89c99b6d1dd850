from twice import double

print(double(0), double(21))
