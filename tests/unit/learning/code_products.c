#include "learning/code_products.h"
#include "support.h"

/* Just too many to hold whole. The codes use a few atoms, of which many share their slots. */
enum { ATOMS = 4100, COLS = 3, USED = 24, SAMPLES = 60 };

typedef struct {
    ac_code_products products;
    ac_product_overflow overflow;
} statistics;

static size_t used_atom(size_t index) {
    return index / 3 * 512 + index % 3;
}

static statistics new_statistics(ac_matrix atoms) {
    return (statistics){ac_code_products_new(&pool, ATOMS),
                        {atoms, ac_matrix_new(&pool, ATOMS, COLS)}};
}

/* Absorbs random codes, and adds their products to the whole matrix. */
static void absorb_codes(statistics *slots, ac_matrix whole) {
    AC_SCOPED(ac_csr_free) ac_csr codes = {0};
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        for (size_t i = 0; i < 5; i++)
            OK(ac_csr_add_entry(&codes, used_atom(ac_random_below(&rng, USED)),
                                (float)ac_random_normal(&rng), &failure));
        OK(ac_csr_end_row(&codes, &(bool){false}, &failure));
        ac_sparse_row code = ac_csr_row(&codes, sample);
        for (size_t i = 0; i < code.count; i++)
            for (size_t j = 0; j < code.count; j++)
                ac_row(whole, code.columns[i])[code.columns[j]] += code.values[i] * code.values[j];
    }
    ac_code_products_absorb(&slots->products, 1, 1, &codes, slots->overflow);
}

static void require_targets_of(ac_matrix whole, const statistics *slots) {
    ac_matrix atoms = slots->overflow.atoms;
    ac_matrix targets = copy_matrix(slots->overflow.sample_products);
    ac_code_products_subtract(&slots->products, 0, atoms, targets);
    for (size_t index = 0; index < USED; index++) {
        size_t j = used_atom(index);
        NEAR(ac_code_product(&slots->products, j, j), ac_row(whole, j)[j], 1e-4);
        for (size_t column = 0; column < COLS; column++) {
            double expected = 0;
            for (size_t k = 0; k < ATOMS; k++)
                expected -= (double)ac_row(whole, j)[k] * ac_row(atoms, k)[column];
            NEAR(ac_row(targets, j)[column], expected, 1e-3);
        }
    }
}

TEST(slots_give_the_targets_of_the_whole_matrix_also_from_either_kind_of_checkpoint) {
    ac_matrix whole = ac_matrix_new(&pool, ATOMS, ATOMS);
    statistics slots = new_statistics(random_matrix(ATOMS, COLS));
    absorb_codes(&slots, whole);
    ck_assert(slots.products.partners && slots.overflow.sample_products.data[0] != 0);
    require_targets_of(whole, &slots);

    AC_TENSORS saved = {0};
    statistics restored = new_statistics(slots.overflow.atoms);
    restored.overflow = slots.overflow;
    OK(ac_code_products_save(&slots.products, &saved, &failure) &&
       ac_code_products_restore(&restored.products, &saved, restored.overflow, &failure));
    require_targets_of(whole, &restored);
    slots.products.partners[7] = ATOMS;
    FAILS(ac_code_products_restore(&restored.products, &saved, restored.overflow, &failure),
          AC_BAD_DATA, "does not fit");

    AC_TENSORS released = {0};
    statistics converted = new_statistics(slots.overflow.atoms);
    OK(ac_tensors_add_matrix(&released, "code_products", whole, &failure) &&
       ac_code_products_restore(&converted.products, &released, converted.overflow, &failure));
    require_targets_of(whole, &converted);

    ac_code_products_forget(&converted.products, used_atom(4));
    for (size_t index = 0; index < USED; index++)
        ck_assert(ac_code_product(&converted.products, used_atom(index), used_atom(4)) == 0 &&
                  ac_code_product(&converted.products, used_atom(4), used_atom(index)) == 0);
}
