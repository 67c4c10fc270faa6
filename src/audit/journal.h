// The file from which an audit resumes: a line of JSON for its settings, and one for each finding.
#pragma once

#include <stdio.h>

#include "audit/audit.h"

typedef struct {
    char *path;
    FILE *stream;
    json_t *earlier; // the findings of the audit that is resumed, by name
} Journal;

// Makes the folder if need be. Close the journal whether or not this fails.
bool journal_open(Journal *journal, const AuditSettings *settings, Error *error);
void journal_close(Journal *journal);

void journal_recall(const Journal *journal, AuditFinding *finding); // if it was settled earlier
bool journal_add(Journal *journal, const AuditFinding *finding, Error *error);
