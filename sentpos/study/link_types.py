"""What the types of CSTNews's manual links mean.

A link has one form and one or more contents, which are the columns of `link_types`.
"""

FORMS = {
    "igual": "identical wording",
    "parcial": "partly the same wording",
    "diferente": "different wording",
}
CONTENTS = {
    "neutro": "the content is kept as it is",
    "generalizacao": "the summary is more general",
    "especificacao": "the summary is more specific",
    "contradicao": "the summary contradicts the source",
    "inferencia": "the summary infers from the source",
    "outro": "another change of content",
    "antroponimia": "a person's name is involved",
    "toponimia": "a place name is involved",
}
LINK_TYPES = FORMS | CONTENTS
