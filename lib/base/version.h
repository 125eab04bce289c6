/* The toolkit's version. File formats have versions of their own. */
#ifndef AC_BASE_VERSION_H
#define AC_BASE_VERSION_H

#define AC_VERSION "0.3.0"

#endif
