-- The exact value of a finite float. A cast to numeric would keep only 15 digits.
CREATE OR REPLACE FUNCTION logwake.exact_value(x double precision) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
  bits bigint := ('x' || encode(float8send(x), 'hex'))::bit(64)::bigint;
  exponent integer := (bits >> 52) & 2047;
  digits numeric := sign(x)::integer * ((bits & 4503599627370495) | (least(exponent, 1)::bigint << 52));
BEGIN
  exponent := greatest(exponent, 1) - 1075;
  RETURN CASE WHEN x = 0 THEN 0
    WHEN exponent >= 0 THEN digits * trunc(2::numeric ^ exponent)
    ELSE trim_scale((digits * trunc(5::numeric ^ -exponent) || 'e' || exponent)::numeric) END;
END $$;

-- A variance or its root, from the number of values, their sum and that of their squares, with the digits that PostgreSQL's own has.
CREATE OR REPLACE FUNCTION logwake.spread(n numeric, total numeric, squares numeric, sample boolean, root boolean) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  variance numeric;
BEGIN
  IF coalesce(n, 0) <= sample::integer THEN
    RETURN NULL;
  ELSIF NOT (total > '-Infinity' AND total < 'Infinity') THEN
    RETURN 'NaN';
  END IF;
  variance := round(n * squares - total * total, 2 * scale(total));
  IF variance = 0 THEN
    RETURN 0;
  END IF;
  variance := variance / (n * (n - sample::integer));
  RETURN CASE WHEN root THEN round(sqrt(round(variance, scale(variance) + 40)), scale(variance)) ELSE variance END;
END $$;
