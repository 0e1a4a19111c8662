/* The table of SIMD kernels. tiles.h fills it once for each instruction set. */
#ifndef KC_KERNELS_H
#define KC_KERNELS_H

#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__) && defined(__GNUC__)
#define KC_X86 1
#elif defined(__aarch64__) && defined(__GNUC__)
#define KC_ARM 1
#endif

/* A matrix of float64, or of float32 where `single`. It is C-ordered, or else CSR, with
 * each row's features in rising order. */
typedef struct {
    char *data;
    ptrdiff_t n, d;
    int single;
    const int64_t *indptr; /* NULL if dense */
    const int32_t *indices;
    /* Of dense centres that CSR rows are measured against; see centres.pyx. */
    double *norms;
    uint8_t *used;
} kc_rows;

/* From coarse to fine. KC_EXACT is no screen at all: every centre is a candidate. */
typedef enum { KC_INT8, KC_INT16, KC_FLOAT32, KC_EXACT } kc_precision;

typedef enum { KC_CENTRES, KC_ROWS, KC_NEITHER } kc_side;

/* A screen encodes a vector as 32-bit words: this header, then its features, one,
 * two or four to a word. A *record* is one vector's words in a row. A *tile* holds
 * `tile_rows` vectors word by word, so that each SIMD lane works on its own vector. */
enum {
    KC_UNBIAS,    /* int32 that cancels a row's bias in an int8 product; rows' records omit it */
    KC_HALF_NORM, /* half the squared length of the encoded vector */
    KC_STEP,      /* what one integer level is worth */
    KC_RESIDUAL,  /* the length of what quantising lost */
    KC_HEADER
};

enum {
    KC_MAX_TILE = 32,  /* rows in the widest tile */
    KC_PAD = 96,       /* spare entries that lists, tables and records need at their end */
    KC_SUM_CHUNK = 24  /* doubles that hold the running sums of eight features */
};

/* A screen's error for one range of centres; tile_rank.h derives its use. */
typedef struct {
    float relative;
    float residual; /* the largest among the centres; infinite if they can't be screened */
} kc_error;

/* kc_error.relative for a product of so many terms; of no use past KC_MAX_TERMS. */
#define kc_relative_error(terms) ((float)(6 * (2 * (double)(terms) + 16) * 0x1p-24))
#define KC_MAX_TERMS 60000

/* One tile's scores against `count` centres: scores[centre * tile_rows + lane]. */
typedef struct {
    float *tile;
    float *scores;
    ptrdiff_t count;
    kc_error error;
} kc_scored;

/* A centre that is a candidate for the rows in `lanes`, a bit each. */
typedef struct {
    int32_t centre;
    uint32_t lanes;
} kc_candidate;

typedef struct {
    const char *name;
    int tile_rows;
    kc_precision coarsest;
    int byte_levels; /* that int8 has on each side of 0 */

    /* tile_distance.h */
    void (*distances)(const kc_rows *a, const int32_t *a_list, const kc_rows *b,
                      const int32_t *b_list, ptrdiff_t count, double *out);
    /* tile_encode.h */
    void (*encode)(const kc_rows *rows, const int32_t *list, const double *origin, double scale,
                   float *tile);
    void (*quantise)(float *tile, ptrdiff_t d, kc_precision precision, int are_rows);
    void (*store_records)(const float *tile, ptrdiff_t words, ptrdiff_t count, float *records);
    void (*load_records)(const float *records, ptrdiff_t words, const int32_t *list, float *tile);
    /* tile_score.h */
    void (*score)(kc_scored *scored, const float *centres, ptrdiff_t words,
                  kc_precision precision);
    /* tile_sparse.h */
    void (*score_sparse)(kc_scored *scored, const kc_rows *rows, const int32_t *list, double scale,
                         const float *table, ptrdiff_t stride);
    /* tile_centres.h */
    void (*norm)(const kc_rows *centres, ptrdiff_t c, const int32_t *features, ptrdiff_t count,
                 double *out);
    void (*tabulate)(const kc_rows *centres, double scale, ptrdiff_t first, ptrdiff_t end,
                     float *table, ptrdiff_t stride);
    /* tile_rank.h */
    uint32_t (*rank)(kc_scored *scored, int32_t *best, float *upper, float *lower);
    ptrdiff_t (*sift)(const kc_scored *scored, const float *upper, float *lower,
                      kc_candidate *candidates);
    void (*weigh)(const kc_scored *scored, const float *reach, const float *weights,
                  uint32_t *lanes, float *tallies);
    void (*handicap)(kc_scored *scored, const float *masses, const float *weights,
                     const int32_t *barred);
    /* tile_bounds.h */
    ptrdiff_t (*loosen)(const int32_t *labels, ptrdiff_t count, const float *drift, ptrdiff_t k,
                        const float *group_drift, ptrdiff_t groups, float *upper, float *lower,
                        ptrdiff_t stride, int32_t *list);
    ptrdiff_t (*narrow)(const int32_t *labels, ptrdiff_t count, const float *closing, ptrdiff_t k,
                        float *gaps, int32_t *list);
    ptrdiff_t (*overlapping)(const float *lower, const float *upper, ptrdiff_t count,
                             int32_t *list);
    /* tile_sums.h */
    void (*accumulate)(const kc_rows *rows, const double *weights, const int32_t *list,
                       const int32_t *clusters, ptrdiff_t count, double sign, double *sums,
                       ptrdiff_t stride);
    int (*merge)(const double *sums, ptrdiff_t parts, ptrdiff_t stride, ptrdiff_t chunks,
                 double *total);
    void (*divide)(const double *total, ptrdiff_t chunks, double high, double low, double *mean);
    /* tile_tally.h */
    void (*tally)(const kc_rows *matrix, const double *row_weights, const double *column_weights,
                  double *row_totals, double *column_totals);
    double (*gain)(const double *closest, const double *distances, const double *weights,
                   ptrdiff_t count);
    /* tile_transform.h; indexed by kc_rows.single */
    int panel_width[2];
    int (*transform[2])(const kc_rows *rows, const void *panels, ptrdiff_t k, void *out);
} kc_kernels;

/* The index-th best kernel set that this machine can run, or NULL past the last. */
const kc_kernels *kc_runnable(int index);

#endif
