-- case: a bookmark past its MAX LAG expires, frees the log, and starts again with RESET
CREATE TABLE t(id INT PRIMARY KEY);
CREATE TABLE quiet(id INT PRIMARY KEY);
CREATE BOOKMARK slow FOR t;
CREATE BOOKMARK idle FOR quiet;
CREATE BOOKMARK choosy FOR t WHERE id > 100;
ALTER BOOKMARK slow SET MAX LAG 0 SECONDS;
-- error: 22023 NONE
ALTER BOOKMARK slow SET MAX LAG 1 HOURS;
ALTER BOOKMARK idle SET MAX LAG 1 MILLISECONDS;
ALTER BOOKMARK choosy SET MAX LAG 1 MILLISECONDS;
INSERT INTO t VALUES (1);
SELECT _position AS unread FROM CHANGES('t', 'slow');
SELECT state, max_lag_seconds, acknowledged AS start FROM logwake.bookmarks WHERE UPPER(name) = 'SLOW';
SELECT '{state}', {max_lag_seconds};
-- expect: ACTIVE,3600
ALTER BOOKMARK slow SET MAX LAG 1 MILLISECONDS;
SELECT * FROM CHANGES('t', 'slow');
-- error: LW003 RESET WITH SNAPSHOT
SELECT name, state FROM logwake.bookmarks;
-- expect: SLOW,EXPIRED;IDLE,ACTIVE;CHOOSY,ACTIVE
SELECT SUM(records) FROM logwake.sources;
-- eventually: 0
SELECT kind, subject FROM logwake.alerts;
-- expect: bookmark expired,SLOW
ALTER BOOKMARK slow SET MAX LAG NONE;
SELECT * FROM CHANGES('*', 'slow');
-- error: LW003
ACKNOWLEDGE slow THROUGH {unread};
-- error: LW003
ALTER BOOKMARK slow RESET TO {start};
-- error: LW003
ALTER BOOKMARK slow RESET WITH SNAPSHOT;
SELECT _op, id FROM CHANGES('t', 'slow');
-- ordered: RESET,NULL;INSERT,1
SELECT state, max_lag_seconds FROM logwake.bookmarks WHERE UPPER(name) = 'SLOW';
-- expect: ACTIVE,NULL

-- case: an expired bookmark rewinds to what a change table has kept, and is its owner's to mend
CREATE TABLE t(id INT PRIMARY KEY);
CREATE CHANGE TABLE history FOR t;
CREATE USER guest PASSWORD 'guest';
GRANT SELECT ON t TO guest;
-- on: guest
CREATE BOOKMARK b FOR t;
ALTER BOOKMARK b SET MAX LAG 1 MILLISECONDS;
SELECT acknowledged FROM logwake.bookmarks;
SET CHANGE LOG WARNING NONE;
-- error: 42501
-- on: main
INSERT INTO t VALUES (1);
SELECT kind FROM logwake.alerts WHERE kind = 'bookmark expired';
-- eventually: bookmark expired
-- on: guest
ALTER BOOKMARK b SET MAX LAG NONE;
ALTER BOOKMARK b RESET TO {acknowledged};
SELECT id FROM CHANGES('t', 'b');
-- expect: 1

-- case: a locked bookmark lags but keeps its records, and a long log raises an alert
CREATE TABLE t(id INT PRIMARY KEY);
CREATE BOOKMARK b FOR t;
ALTER BOOKMARK b SET MAX LAG 1 MILLISECONDS;
SELECT warning_records FROM logwake.log;
-- expect: 1000000
SET CHANGE LOG WARNING 2 RECORDS;
-- on: worker
SET AUTOCOMMIT FALSE;
LOCK BOOKMARK b;
-- on: main
INSERT INTO t VALUES (1), (2), (3);
SELECT kind FROM logwake.alerts ORDER BY kind;
-- eventually: bookmark lagging;log near its limit
SELECT records FROM logwake.sources;
-- expect: 3
-- on: worker
ROLLBACK;
-- on: main
SELECT records FROM logwake.sources;
-- eventually: 0
SET CHANGE LOG WARNING NONE;
SELECT warning_records FROM logwake.log;
-- expect: NULL
