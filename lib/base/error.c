#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void ac_error_set(ac_error *error, ac_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
}

void ac_error_prefix(ac_error *error, const char *format, ...) {
    char context[sizeof error->message / 2];
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    memcpy(cause, error->message, sizeof cause);
    ac_error_set(error, error->status, "%s: %s", context, cause);
}
