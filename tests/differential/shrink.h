#pragma once

#include "trial.h"

/* Makes the program as small as it can while it stays valid and `still_fails` holds. */
void shrink_program(bool (*still_fails)(const struct trial *trial), unsigned seconds);
