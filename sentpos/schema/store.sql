-- Storage, over integer keys. The public names are in views.sql. A change here is a new format.
-- The comment above an object and those beside its columns become its COMMENTs. A column
-- without one takes the comment of the first column of that name.
-- There are no key constraints, which triple the cost of a load: integrity.sql checks them.
create schema if not exists _store;

-- A fact about the database as a whole.
create table if not exists metadata (
    key varchar not null,  -- format_version, language, tokenizer, stop_list, fingerprint, ...
    value varchar not null  -- Its value, as text.
);

-- Something that was skipped, repaired or found doubtful while reading files.
create table if not exists load_issues (
    file varchar,  -- The file, relative to what was loaded.
    line integer,  -- Its line or record number, where known.
    kind varchar not null,  -- The kind of issue, such as erratum or dangling-link.
    detail varchar not null  -- What was found, and what was done.
);

-- An annotation layer that this database holds.
create table if not exists layers (
    name varchar not null,  -- The layer's name.
    kind varchar not null,  -- corpus; or sentence, span, pair, summary sentence or summary span.
    feature_table varchar  -- The private table that gives a features view its columns.
);

-- A word of the stop list.
create table if not exists stop_words (
    word varchar not null  -- The word, lower-cased.
);

-- A cluster.
create table if not exists _store.clusters (
    cluster_key integer not null,  -- The cluster's number in this database, in load order.
    cluster_id varchar not null,  -- The cluster's name, such as C1.
    category varchar,  -- Its subject or genre, where the corpus gives one.
    split varchar,  -- train, validation or test, where the corpus gives one.
    record integer not null  -- Its number among the records read, skipped ones included.
);

-- A source document.
create table if not exists _store.documents (
    document_key integer not null,  -- The document's number in this database, in load order.
    cluster_key integer not null,
    document_id varchar not null,  -- The document's name, such as D1_C1.
    document_order integer not null,  -- Its place in its cluster, from 1.
    source varchar,  -- The agency or outlet.
    title varchar,  -- The title, which is not a sentence.
    published_at timestamp,  -- When it was published, in local time.
    document_sentences integer not null,  -- How many sentences the document has.
    cluster_documents integer not null,  -- How many documents its cluster has.
    keyword_keys integer[]  -- Word keys of its topic keywords, without stop words.
);

-- A document of a record, for a source that came in several records and was stored once.
create table if not exists _store.records (
    record integer not null,
    cluster_id varchar not null,
    document_id varchar not null,  -- The id that this record gave the document.
    document_key integer not null,
    summary_ids integer[]  -- The summaries that the record brought.
);

-- A document's further fields, one column each.
create table if not exists _store.fields (
    document_key integer not null
);

-- A source sentence.
create table if not exists _store.sentences (  -- noqa: PRS
    cluster_key integer not null,
    document_key integer not null,
    position integer not null,  -- The source sentence's place in its document, from 1.
    paragraph integer,  -- Its paragraph, from 1; null for text that came already split.
    paragraph_sentence integer,  -- Its place in that paragraph, from 1.
    start integer not null,  -- Its character offset, from 0, in the text as it was given.
    word_count integer not null,  -- How many words it has.
    content_words integer not null,  -- How many of them are not stop words.
    -- Naming a compression spares DuckDB from trying each, which takes longer than the load.
    text varchar not null using compression zstd,  -- The text.
    words integer[] not null using compression bitpacking,  -- Its word keys, in order.
    extent integer  -- Its length in the given text; null where that is the length of its own text.
);

-- A summary.
create table if not exists _store.summaries (
    summary_id integer not null,  -- The summary's number in this database.
    cluster_key integer not null,
    document_key integer,
    summary_set varchar not null,  -- The family of summaries, such as reference or gpt4o.
    summary_number integer not null,  -- Its place among its cluster's summaries of that set.
    label varchar,  -- What the corpus calls it, such as human2.
    word_count integer not null,
    order_key integer  -- The shuffled order that its writer saw; null for the original.
);

-- A summary's further fields, one column each.
create table if not exists _store.summary_fields (
    summary_id integer not null
);

-- A sentence of a summary.
create table if not exists _store.summary_sentences (
    summary_id integer not null,
    position integer not null,  -- The sentence's place in its summary, from 1.
    start integer not null,
    content_words integer not null,
    text varchar not null using compression uncompressed,
    words integer[] not null,
    extent integer
);

-- A piece of a source or a summary that is not part of its sentences.
create table if not exists _store.set_aside (
    document_key integer,
    summary_id integer,
    kind varchar not null,
    start integer not null,
    stop integer not null,  -- The offset of its end, excluded.
    text varchar not null
);

-- A distinct word.
create table if not exists _store.vocabulary (
    word_key integer not null,  -- The word's arbitrary number.
    word varchar not null,
    stem_key integer not null,  -- The stem's arbitrary number.
    stem varchar not null,  -- The word's Snowball stem.
    is_stop_word boolean not null  -- Whether the stop list has it.
);

-- A summary and a source sentence that have a word in common.
create table if not exists _store.shared_words (
    summary_id integer not null,
    document_key integer not null,
    position integer not null,
    shared_words integer not null  -- How many distinct words they share, stop words aside.
);

-- A summary sentence and a source sentence that share two stems or more, stop words aside. One
-- stem is enough if the summary sentence has up to four content words, or no better match.
create table if not exists _store.shared_stems (
    summary_id integer not null,
    summary_position integer not null,  -- The summary sentence's place in its summary, from 1.
    document_key integer not null,
    position integer not null,
    summary_words integer not null,  -- The summary sentence's content words.
    source_words integer not null,  -- The source sentence's content words.
    stems integer[] not null,  -- The keys of the stems they share.
    in_document integer[] not null,  -- For each, how many of the document's sentences hold it.
    in_summary integer[] not null  -- For each, how many of the summary's sentences hold it.
);

-- A link.
create table if not exists _store.links (
    method varchar not null,  -- Who or what made the links: manual, extract, auto, ...
    summary_id integer not null,
    summary_position integer not null,
    document_key integer not null,
    position integer not null,
    score double  -- The method's confidence; null where it gives none.
);

-- A summary that a method has examined, whether or not it found links.
create table if not exists examined (
    method varchar not null,
    summary_id integer not null
);

-- A link method of a summary set.
create table if not exists _store.link_methods (
    summary_set varchar not null,
    method varchar not null,
    arrival integer not null,  -- Its place in the order in which the set got its methods.
    aligner varchar,  -- The query that made the links, such as auto@1; null if they were given.
    aligner_hash varchar  -- The hash of that query's SQL.
);

-- A cluster that was drawn at random to be linked by hand.
create table if not exists _store.audit_sample (
    draw integer not null,  -- Its place in the draw, from 1.
    cluster_key integer not null,
    seed bigint not null  -- The seed that it was drawn with.
);

-- An order in which a cluster's sentences were shown to a summarizer.
create table if not exists _store.orders (
    order_key integer not null,  -- The order's number in this database.
    order_id varchar not null,  -- The id under which the reordered copy was handed out.
    cluster_key integer not null,
    unit varchar not null,  -- What was moved: sentence, paragraph or document.
    seed bigint not null,
    shown struct(document_key integer, position integer)[] not null  -- The sentences, as shown.
);

-- A file or folder that was read into the database. Paths are hashed, as databases get shared.
create table if not exists _store.inputs (
    is_addition boolean not null,  -- Whether it came after the load.
    name varchar not null,  -- Its name, without folders.
    size bigint,  -- Its bytes; null where its content is not known.
    checksum bigint,  -- The CRC-32 of its bytes.
    place varchar,  -- The hash of its path.
    folder varchar  -- The hash of its folder's path, or of its own if it is a folder.
);
