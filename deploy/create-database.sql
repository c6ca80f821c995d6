-- For psql, once, on a new cluster. Memdocket owns its database, and is no superuser.
\set password `cat "$OWNER_PASSWORD_FILE"`
CREATE ROLE memdocket LOGIN PASSWORD :'password';
CREATE DATABASE memdocket OWNER memdocket ENCODING 'UTF8' TEMPLATE template0;
