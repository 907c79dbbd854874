# An ordinary Makefile that knows nothing of GPUs. Build with: make CC=teffcc
CFLAGS = -O2 -Wall -MMD -MP

orbits: main.o step.o libgravity.a
	$(CC) $(LDFLAGS) $^ -lm $(LDLIBS) -o $@

libgravity.a: gravity.o
	$(AR) rcs $@ $^

clean:
	$(RM) orbits *.o *.d *.a

-include *.d
