// Runs a test in a process and a folder of its own.
#ifndef TESTS_APART_H
#define TESTS_APART_H

#include <stdbool.h>

// Where there is no fork, the program starts itself again with this set to the test's name.
#define CHOSEN_TEST_VARIABLE "ETFAST_CHOSEN_TEST"

bool passes_apart(const char *name, void (*run)(void));

#endif
