/* Hoare's quickselect, which takes linear time on average. */
#include "linalg/median.h"

double ac_select(double *values, size_t count, size_t rank) {
    ptrdiff_t place = (ptrdiff_t)rank;
    for (ptrdiff_t low = 0, high = (ptrdiff_t)count - 1; low < high;) {
        double pivot = values[place];
        ptrdiff_t left = low;
        ptrdiff_t right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (pivot < values[right])
                right--;
            if (left <= right) {
                double moved = values[left];
                values[left++] = values[right];
                values[right--] = moved;
            }
        }
        low = right < place ? left : low;
        high = place < left ? right : high;
    }
    return values[rank];
}
