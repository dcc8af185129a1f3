/* The runner's numeric settings, from the environment. */
#ifndef SHIP_SETTING_H
#define SHIP_SETTING_H

/* NULL, or what is wrong with the variable. The text lasts as long as the process. */
const char *setting_integer(const char *name, int otherwise, int least, int most, int *value);

#endif
