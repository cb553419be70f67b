//// vert
#version 450
uniform int n;
void main() {
    break; //! cannot stand here
    continue; //! cannot stand here
    discard; //! cannot stand here
    return 1; //! returns no value
}

//// vert
#version 450
uniform int n;
void main() {
    switch (n) {
    case 1:
    case 2 - 1: //! has this label already
    default:
    default: //! has this label already
        break;
    }
    switch (1.0) { default: break; } //! must be an integer
    switch (n) { case n: break; } //! constant expression
}

//// vert: a loop's variable shares the scope of its body
#version 450
void main() {
    int i;
    for (int i = 0; i < 2; i++) { { int i; } }
    for (int i = 0; i < 2; i++) { int i; } //! declared already
}

//// tesc
#version 450
layout(vertices = 3) out;
out float own[];
void main() {
    own[gl_InvocationID] = 1.0;
    own[0] = 1.0; //! gl_InvocationID
    if (gl_InvocationID == 0) barrier(); //! barrier
}
