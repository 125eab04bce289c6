#include "format/foreign.h"

#include "base/text.h"

#include <string.h>

typedef struct {
    const char *signature;
    size_t size;
    const char *name, *remedy;
} foreign_format;

#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1

static const char from_torch[] = "load it in Python, and save its tensors with safetensors";
static const char to_png[] = "convert it to PNG or JPEG, for example with ImageMagick";

static const foreign_format formats[] = {
    {SIGNATURE("%%MatrixMarket"), "a Matrix Market file",
     "convert it with scipy.io.mmread and scipy.sparse.save_npz"},
    {SIGNATURE("MATLAB 5.0 MAT"), "a MATLAB file",
     "convert it with scipy.io.loadmat and numpy.save, or export it with writematrix"},
    {SIGNATURE("MATLAB 7.3 MAT"), "a MATLAB file",
     "convert it with h5py and numpy.save, or export it with writematrix"},
    {SIGNATURE("Octave-1-"), "an Octave file", "export the matrix with csvwrite"},
    {SIGNATURE("\x89HDF\r\n"), "an HDF5 file", "convert it with h5py and numpy.save"},
    {SIGNATURE("PAR1\x15"), "a Parquet file", "convert it with pandas.read_parquet and to_csv"},
    {SIGNATURE("ARROW1\0"), "an Arrow file", "convert it with pandas.read_feather and to_csv"},
    {SIGNATURE("\x80\x02\x8A\x0A\x6C\xFC"), "a PyTorch checkpoint", from_torch},
    {SIGNATURE("\x80\x04\x95"), "a Python pickle", "load it in Python, and use numpy.save"},
    {SIGNATURE("\x80\x05\x95"), "a Python pickle", "load it in Python, and use numpy.save"},
    {SIGNATURE("X\n\0\0\0"), "an R object", "export it with write.csv"},
    {SIGNATURE("RDX2\nX\n"), "an R workspace", "export the data with write.csv"},
    {SIGNATURE("RDX3\nX\n"), "an R workspace", "export the data with write.csv"},
    {SIGNATURE("SQLite format 3\0"), "an SQLite database", "export the table with sqlite3 -csv"},
    {SIGNATURE("\xD0\xCF\x11\xE0"), "an old Excel or Office file", "save it as CSV"},
    {SIGNATURE("\xFD"
               "7zXZ\0"),
     "compressed with xz", "unpack it, or pipe it through xzcat"},
    {SIGNATURE("\x28\xB5\x2F\xFD"), "compressed with zstd",
     "unpack it, or pipe it through zstdcat"},
    {SIGNATURE("GIF87a"), "a GIF image", to_png},
    {SIGNATURE("GIF89a"), "a GIF image", to_png},
};

static bool fail_foreign(const char *name, const char *remedy, ac_error *error) {
    return ac_fail(error, AC_BAD_DATA, "it is %s, which this toolkit does not read; %s", name,
                   remedy);
}

bool ac_refuse_foreign_format(const char *head, size_t size, ac_error *error) {
    for (const foreign_format *format = formats; format < formats + AC_COUNT(formats); format++)
        if (size >= format->size && memcmp(head, format->signature, format->size) == 0)
            return fail_foreign(format->name, format->remedy, error);
    /* The block size stands between the two parts of this signature. */
    if (size >= 10 && memcmp(head, "BZh", 3) == 0 && memcmp(head + 4, "1AY&SY", 6) == 0)
        return fail_foreign("compressed with bzip2", "unpack it, or pipe it through bzcat", error);
    return true;
}

bool ac_fail_foreign_archive(const ac_strings *members, ac_error *error) {
    for (size_t i = 0; i < members->count; i++) {
        const char *name = ac_strings_at(members, i);
        if (ac_has_suffix(name, "data.pkl"))
            return fail_foreign("a PyTorch checkpoint", from_torch, error);
        if (strcmp(name, "xl/workbook.xml") == 0 || strcmp(name, "content.xml") == 0)
            return fail_foreign("a spreadsheet", "save it as CSV", error);
    }
    return ac_fail(error, AC_BAD_DATA, "it is a ZIP archive without NumPy arrays; unpack it");
}
