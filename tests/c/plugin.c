// A library that holds one name. It is built twice, with names of one length at one place.
__attribute__((visibility("default"))) extern const char plugin_name[];
const char plugin_name[] = PLUGIN_NAME;
