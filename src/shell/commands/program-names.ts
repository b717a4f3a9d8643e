// The programs that the build copies out of each package: those of uutils. The packages hold others
// under the names of GNU's, such as tar, sed, awk and du, which give wrong results without an error.

export const COREUTILS = `base32 base64 basename cat chmod cksum comm cp cut date dd dirname expand
  expr fmt fold head join ln ls mkdir mktemp mv nl numfmt od paste readlink realpath rm rmdir seq
  shuf sort split stat tac tail tee touch tr truncate uname unexpand uniq unlink wc yes`.split(
  /\s+/,
);

export const FINDUTILS = ['find', 'xargs'];
