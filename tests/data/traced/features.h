#define SQR(x) ((x) * (x))
#define SWAP(T, a, b)                                                                                        \
    {                                                                                                        \
        T t = a;                                                                                             \
        a = b;                                                                                               \
        b = t;                                                                                               \
    }
typedef struct {
    float4 pos;
    int id;
    float m[2];
} P;
DEVICE float twice(float v)
{
    return 2 * v;
}
