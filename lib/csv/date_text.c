#include "csv/date_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char digits[] = "0123456789";

/* Reads a number of `least` to `most` digits. */
static bool take_number(const char **at, size_t least, size_t most, int *number) {
    size_t length = 0;
    for (*number = 0; length <= most && isdigit((unsigned char)(*at)[length]); length++)
        *number = 10 * *number + ((*at)[length] - '0');
    if (length < least || length > most)
        return false;
    *at += length;
    return true;
}

static bool take_mark(const char **at, const char *marks) {
    bool found = **at && strchr(marks, **at);
    *at += found;
    return found;
}

/* Days from a distant start to the first of a month, which may be 13. Years are counted from March,
 * so that a leap day comes last. timegm() would take a third as long as the rest of a row. */
static long days_before(int year, int month) {
    long years = year + 400 - (month < 3);
    long months = (month + 9) % 12;
    return 365 * years + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5;
}

static bool count_days(int year, int month, int day, double *days) {
    if (month < 1 || month > 12)
        return false;
    long first = days_before(year, month);
    *days = (double)(first + day - 1 - days_before(1970, 1));
    return day >= 1 && day <= days_before(year, month + 1) - first;
}

static bool take_date(const char **at, ac_moment *moment) {
    const char *start = *at;
    int year;
    int month;
    int day = 1;
    if (!take_number(at, 4, 4, &year) || !take_mark(at, "-/") || !take_number(at, 1, 2, &month))
        return false;
    bool has_day = take_mark(at, "-/");
    if (has_day && !take_number(at, 1, 2, &day))
        return false;
    moment->is_unpadded = *at - start < (has_day ? 10 : 7);
    /* 2021-1 is more likely a term or a season than a month. */
    return (has_day || !moment->is_unpadded) && count_days(year, month, day, &moment->day);
}

static bool take_time(const char **at, double *seconds) {
    int hour;
    int minute;
    int second = 0;
    if (!take_number(at, 1, 2, &hour) || !take_mark(at, ":") || !take_number(at, 2, 2, &minute) ||
        (take_mark(at, ":") && !take_number(at, 2, 2, &second)))
        return false;
    *seconds = 3600.0 * hour + 60.0 * minute + second;
    if (**at == '.' && strspn(*at + 1, digits) > 0) {
        *seconds += strtod(*at, NULL);
        *at += 1 + strspn(*at + 1, digits);
    }
    if (strcmp(*at, "Z") == 0 || strcmp(*at, " UTC") == 0)
        *at += strlen(*at);
    else if (take_mark(at, "+-"))
        *at += strspn(*at, "0123456789:");
    return hour <= 24 && minute < 60 && second <= 60;
}

bool ac_cell_moment(const char *cell, ac_moment *moment) {
    *moment = (ac_moment){.has_date = strspn(cell, digits) == 4};
    if (moment->has_date && !take_date(&cell, moment))
        return false;
    moment->has_time = !moment->has_date || take_mark(&cell, "T ");
    return (!moment->has_time || take_time(&cell, &moment->second)) && !*cell;
}

static bool has_directive(const char *pattern, const char *letters) {
    for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at++) {
        at += 1 + strspn(at + 1, "-_0^#EO");
        if (!*at || strchr(letters, *at))
            return *at != '\0';
    }
    return false;
}

bool ac_cell_moment_in(const char *pattern, const char *cell, ac_moment *moment) {
    struct tm parts = {.tm_year = 70, .tm_mday = 1};
    const char *end = strptime(cell, pattern, &parts);
    if (!end || *end)
        return false;
    /* strptime() takes short fields, so 20115 would fit %Y%m%d. Bare digits must match in full. */
    char spelled[64];
    if (!cell[strspn(cell, digits)] &&
        (strftime(spelled, sizeof spelled, pattern, &parts) == 0 || strcmp(spelled, cell) != 0))
        return false;
    *moment = (ac_moment){has_directive(pattern, "YyCmbBhdejDFxcs"),
                          has_directive(pattern, "HIklMSTRrXcs"),
                          .second = 3600.0 * parts.tm_hour + 60.0 * parts.tm_min + parts.tm_sec};
    return (moment->has_date || moment->has_time) &&
           count_days(parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday, &moment->day);
}
