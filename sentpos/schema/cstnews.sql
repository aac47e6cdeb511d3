-- The annotation layers of CSTNews. A null position marks a unit that matches no sentence.

-- A document that a layer covers. Elsewhere, no rows means not annotated.
create table layer_coverage (
    layer varchar,  -- alignment, cst, rst, subtopics, aspects, temporal, syntax or ... senses.
    document_id varchar
);

-- A manual link's type and judges.
create table link_types (
    summary_id integer,
    summary_position integer,
    document_id varchar,
    position integer,
    form varchar,  -- How alike the wording is: igual, parcial or diferente.
    content varchar[],  -- What happens to the content: neutro, generalizacao, contradicao, ...
    judge varchar  -- Who decided, as the corpus names them.
);

-- The form that a single-document summarizer filled in.
create table summary_forms (
    summary_id integer,
    gist varchar,  -- The main idea, in the summarizer's words.
    source_words integer,  -- The source's length as they counted it.
    intended_words integer,  -- The length they aimed for.
    real_words integer  -- The length they reached.
);

-- A Cross-document Structure Theory relation, from one sentence to a target sentence.
create table cst_relations (
    document_id varchar,
    position integer,
    target_document_id varchar,  -- The target sentence's document.
    target_position integer,  -- The target sentence's position.
    relation varchar,  -- The relation's name.
    judge varchar
);

-- One annotator's CST relation, from the agreement study.
create table cst_versions (
    version varchar,  -- Which annotator's file it comes from.
    document_id varchar,
    position integer,
    target_document_id varchar,
    target_position integer,
    relation varchar,
    judge varchar
);

-- A unit or group of a Rhetorical Structure Theory tree.
create table rst_nodes (
    document_id varchar,
    node_id integer,  -- The node's number in its file.
    kind varchar,  -- unit, span or multinuc.
    parent_id integer,  -- Its group, or for a satellite its nucleus; null for a root.
    relation varchar,
    nuclearity varchar,  -- nucleus or satellite.
    depth integer,  -- Levels below the root; a satellite is as deep as its nucleus.
    satellite_depth integer,  -- Satellites on the way to the root, itself included.
    unit_number integer,  -- A unit's place in the text, from 1.
    position integer,
    last_position integer,  -- The last sentence it covers.
    text varchar
);

-- A node of one annotator's RST tree or segmentation, from the agreement study.
create table rst_versions as
select
    null::varchar as version,
    *
from rst_nodes;

-- An elementary discourse unit.
create view rst_units as
select * exclude (kind)
from rst_nodes
where kind = 'unit';

-- A sentence's role in its RST tree: that of the highest node within it, above its main unit.
create table rst_sentences (
    document_id varchar,
    position integer,
    nuclearity varchar,
    relation varchar,
    depth integer,
    satellite_depth integer
);

-- A run of sentences on one subtopic.
create table subtopics (
    document_id varchar,
    segment integer,  -- The segment's place in its text, from 1.
    position integer,
    last_position integer,
    topic integer,  -- The subtopic's number, shared across the cluster.
    label varchar  -- The annotators' keywords for it.
);

-- A sentence's subtopic in the manual grouping, which now and then disagrees with subtopics.
create table subtopic_groups (
    document_id varchar,
    position integer,
    topic integer
);

-- The subtopic annotators' notes on a cluster.
create table subtopic_notes (
    cluster_id varchar,
    text varchar
);

-- An aspect label on a segment of the reference summary.
create table aspects (
    summary_id integer,
    segment integer,
    summary_position integer,
    last_summary_position integer,  -- The last summary sentence it covers.
    aspect varchar,  -- WHAT, WHERE, WHY, ..., without _EXTRA.
    is_extra boolean  -- Whether it is about something other than the main event.
);

-- A temporal expression.
create table temporal_expressions (
    document_id varchar,
    position integer,
    expression integer,  -- Its place among the document's expressions, from 1.
    type varchar,  -- TIPO: TEMPO_CALEND, DURACAO, ...
    subtype varchar,  -- SUBTIPO: DATA, HORA or INTERVALO.
    reference_time varchar,  -- TEMPO_REF: what it is relative to.
    direction varchar,  -- SENTIDO: before, at or after that time.
    value varchar,  -- VAL_NORM: the normalized time.
    delta varchar,  -- VAL_DELTA: the distance from the reference time.
    text varchar,
    tag varchar  -- The whole tag, with an interval's end.
);

-- A noun or verb with a WordNet sense.
create table word_senses (
    document_id varchar,
    position integer,
    word varchar,  -- The word, as the layer writes it.
    part_of_speech varchar,  -- noun or verb for senses; PALAVRAS's tag for tokens.
    synset integer  -- The WordNet offset, which is unique only within a part of speech.
);

-- A WordNet synset.
create table synsets (
    part_of_speech varchar,
    synset integer,
    name varchar  -- Its English words.
);

-- An automatic PALAVRAS parse. Parses and sentences do not correspond one to one.
create table parses (
    document_id varchar,
    is_title boolean,  -- Whether it comes from the title, and so has no position.
    parse integer,  -- The parse's number in its file.
    position integer,
    last_position integer,
    text varchar
);

-- A PALAVRAS token. Contractions are split, and multiword expressions joined by _.
create table syntax_tokens (
    document_id varchar,
    is_title boolean,
    parse integer,
    position integer,
    token integer,  -- The token's place in its parse, from 1.
    node varchar,  -- The node's id in its file.
    word varchar,  -- The word, as the layer writes it.
    lemma varchar,  -- The lemma.
    part_of_speech varchar,
    morphology varchar,  -- Gender, number, tense and the like.
    semantic_class varchar,  -- PALAVRAS's semantic prototypes.
    function varchar  -- The node's function in its phrase: S, P, Od, H, ...
);

-- A phrase of a parse.
create table syntax_phrases (
    document_id varchar,
    is_title boolean,
    parse integer,
    node varchar,
    phrase varchar  -- np, pp, fcl, ...
);

-- An edge from a phrase to a phrase or token within it.
create table syntax_edges (
    document_id varchar,
    is_title boolean,
    parse integer,
    parent varchar,  -- The upper node.
    child varchar,  -- The lower node.
    function varchar,
    is_secondary boolean  -- Whether it is a secondary edge.
);
