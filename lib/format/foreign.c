#include "format/foreign.h"

#include "base/text.h"
#include "store/safetensors.h"

#include <string.h>

typedef struct {
    const char *signature;
    size_t size, offset;
    const char *name, *remedy;
} foreign_format;

#define SIGNATURE_AT(offset, bytes) bytes, sizeof(bytes) - 1, offset
#define SIGNATURE(bytes) SIGNATURE_AT(0, bytes)

static const char from_torch[] = "load it in Python, and save its tensors with safetensors";
static const char to_png[] = "convert it to PNG or JPEG, for example with ImageMagick";
static const char from_raw[] = "develop it to a 16-bit TIFF, for example with darktable";
static const char from_nifti[] = "convert it with nibabel.load(path).get_fdata() and numpy.save";
static const char with_fiji[] = "save it as TIFF, for example with Fiji";
static const char with_ffmpeg[] = "extract its sound as WAV, or its frames as PNG, with ffmpeg";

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
    {SIGNATURE_AT(8, "WEBPVP8"), "a WebP image", to_png},
    {SIGNATURE_AT(4, "ftypheic"), "a HEIC image", to_png},
    {SIGNATURE_AT(4, "ftypheix"), "a HEIC image", to_png},
    {SIGNATURE_AT(4, "ftypmif1"), "a HEIC or AVIF image", to_png},
    {SIGNATURE_AT(4, "ftypavif"), "an AVIF image", to_png},
    {SIGNATURE("\0\0\0\x0CjP  "), "a JPEG 2000 image", to_png},
    {SIGNATURE("\0\0\0\x0CJXL "), "a JPEG XL image", to_png},
    {SIGNATURE("v/1\x01\x02"), "an OpenEXR image", to_png},
    {SIGNATURE("8BPS\0"), "a Photoshop image", to_png},
    {SIGNATURE("II*\0\x10\0\0\0CR"), "a camera's raw file", from_raw},
    {SIGNATURE("FUJIFILMCCD-RAW"), "a camera's raw file", from_raw},
    {SIGNATURE_AT(4, "ftypcrx "), "a camera's raw file", from_raw},
    {SIGNATURE_AT(344, "n+1\0"), "a NIfTI volume", from_nifti},
    {SIGNATURE_AT(344, "ni1\0"), "a NIfTI volume", from_nifti},
    {SIGNATURE_AT(4, "n+2\0\r\n"), "a NIfTI volume", from_nifti},
    {SIGNATURE_AT(128, "DICM\x02\0"), "a DICOM file", "convert it with pydicom and numpy.save"},
    {SIGNATURE("SIMPLE  =   "), "a FITS file", "convert it with astropy.io.fits and numpy.save"},
    {SIGNATURE("NRRD000"), "an NRRD volume", with_fiji},
    {SIGNATURE_AT(208, "MAP DD\0"), "an MRC volume", with_fiji},
    {SIGNATURE_AT(208, "MAP DA\0"), "an MRC volume", with_fiji},
    {SIGNATURE("ZISRAWFILE\0"), "a Zeiss CZI file", with_fiji},
    {SIGNATURE("\xDA\xCE\xBE\x0A"), "a Nikon ND2 file", with_fiji},
    {SIGNATURE_AT(4, "ftypM4A "), "an M4A sound", with_ffmpeg},
    {SIGNATURE_AT(4, "ftypisom"), "an MP4 file", with_ffmpeg},
    {SIGNATURE_AT(4, "ftypmp4"), "an MP4 file", with_ffmpeg},
    {SIGNATURE_AT(4, "ftypqt  "), "a QuickTime video", with_ffmpeg},
    {SIGNATURE_AT(8, "AVI LIST"), "an AVI video", with_ffmpeg},
    {SIGNATURE("\x1A\x45\xDF\xA3"), "a Matroska or WebM file", with_ffmpeg},
};

static bool fail_foreign(const char *name, const char *remedy, ac_error *error) {
    return ac_fail(error, AC_BAD_DATA, "it is %s, which this toolkit does not read; %s", name,
                   remedy);
}

bool ac_refuse_foreign_format(const char *head, size_t size, ac_error *error) {
    /* Such a file starts with its header's length, which can spell any short signature. */
    if (ac_safetensors_matches(head, size))
        return true;
    for (const foreign_format *format = formats; format < formats + AC_COUNT(formats); format++)
        if (size >= format->offset + format->size &&
            memcmp(head + format->offset, format->signature, format->size) == 0)
            return fail_foreign(format->name, format->remedy, error);
    /* The block size stands between the two parts of this signature. */
    if (size >= 10 && memcmp(head, "BZh", 3) == 0 && memcmp(head + 4, "1AY&SY", 6) == 0)
        return fail_foreign("compressed with bzip2", "unpack it, or pipe it through bzcat", error);
    /* So does the file's size here, before four reserved bytes. */
    if (size > 10 && memcmp(head, "BM", 2) == 0 && memcmp(head + 6, "\0\0\0\0", 4) == 0 && head[10])
        return fail_foreign("a BMP image", to_png, error);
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
